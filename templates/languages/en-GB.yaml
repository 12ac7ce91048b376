# Only what differs from US English.
extends: en-US

letter:
  closing: Yours sincerely,
  limits:
    estimated: The amounts are estimates, and may be out by up to {error}.
  reasons_heading:
    approved: What counted in your favour
media:
  places: {top: top centre, centre: centre, bottom: bottom centre}
