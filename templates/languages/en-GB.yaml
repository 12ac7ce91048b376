# Only what differs from US English.
extends: en-US

letter:
  reasons_heading:
    approved: What counted in your favour
