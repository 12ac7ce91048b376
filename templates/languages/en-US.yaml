# Every sentence that an applicant can read. Messages are whole, so that a translation can order them freely.
# {is} and {it_is} agree with the label: see `agreement`.
paper: letter

agreement:
  singular: {is: is, it_is: it is}
  plural: {is: are, it_is: they are}

numbers:
  thousands: "{amount}k"
  millions: "{amount}m"
  with_unit: "{amount} {unit}"
  tiny_share: fewer than 1%
  huge_share: more than 99%
  points: {one: "{amount} point", other: "{amount} points"}
  percentage_points: {one: "{amount} percentage point", other: "{amount} percentage points"}

values:
  "true": "yes"
  "false": "no"
  missing: not on record
  special: no figure on record
  mostly: "{value} ({share})"
  varies: varies

outcome:
  default: approval score
  default_short: approval
  prediction: result
  # An outcome that has one of these words is printed as a percentage.
  chance_words: [chance, probability, likelihood]
  # An outcome with one of these names the wrong side of the decision, unless it is negated.
  adverse_words: [default, defaulting, defaults, risk, loss, arrears, fraud, delinquency, bad, failure, rejection, decline, pd]
  negations: ["no", not, without, avoiding, never, non]

# Whom a share is of. It fills {applicants} below.
applicants:
  background: applicants
  near_cutoff: the applicants we compared you with

# The change that a reason brought about. It fills {change} below.
change:
  raised: raised your {outcome} by {effect}
  lowered: lowered your {outcome} by {effect}

reason:
  above: Your {label} {is} {gap} above the typical applicant's, which {change}.
  below: Your {label} {is} {gap} below the typical applicant's, which {change}.
  bare_above: Your {label} of {value} {is} {gap} above the typical applicant's, which {change}.
  bare_below: Your {label} of {value} {is} {gap} below the typical applicant's, which {change}.
  count_above: Your {label} {is} {value}, above the typical applicant's {typical}. This {change}.
  count_below: Your {label} {is} {value}, below the typical applicant's {typical}. This {change}.
  about: Your {label} of {value} {is} about typical. Taken with your other details, this {change}.
  uncompared: Your {label} {is} {value}, a figure that we have for none of the applicants we compared you with. This {change}.
  code: Your {label} {is} {value}, as {it_is} for {share} of {applicants}. This {change}.
  code_unshared: Your {label} {is} {value}, unlike the applicants we compared you with. This {change}.
  category: Your {label} {is} recorded as “{value}”, as {it_is} for {share} of {applicants}. This {change}.
  category_unshared: Your {label} {is} recorded as “{value}”, unlike the applicants we compared you with. This {change}.
  boolean: For “{label}” our records say {value}, as they do for {share} of {applicants}. This {change}.
  boolean_unshared: For “{label}” our records say {value}, unlike those of the applicants we compared you with. This {change}.
  statement: "{statement}, like {share} of {applicants}. This {change}."
  statement_unshared: "{statement}, unlike the applicants we compared you with. This {change}."
  special: For your {label} our records show “{value}”, as they do for {share} of {applicants}. This {change}.
  special_unshared: For your {label} our records show “{value}”, unlike those of the applicants we compared you with. This {change}.
  unexplained_code: Our records hold a code rather than a figure for your {label}, as they do for {share} of {applicants}. This {change}.
  unexplained_code_unshared: Our records hold a code rather than a figure for your {label}. This {change}.
  missing: We have no record of your {label}, which {change}.
  group: Compared with the typical applicant's, your {label} {change}. This covers your {members}.
  large_group: Compared with the typical applicant's, your {label} {change}.

# For charts, the terminal and lists.
fact:
  above: "{label} {gap} above typical"
  below: "{label} {gap} below typical"
  bare_above: "{label} {gap} above typical"
  bare_below: "{label} {gap} below typical"
  count_above: "{label} ({value}) above typical"
  count_below: "{label} ({value}) below typical"
  about: "{label} about typical"
  uncompared: "{label} ({value})"
  code: "{label} ({value})"
  category: "{label} “{value}”"
  boolean: "{label} ({value})"
  statement: "{label} ({value})"
  special: "{label} ({value})"
  unexplained_code: "no figure for {label}"
  missing: "no record of {label}"
  group: "{label}"
  large_group: "{label}"
short:
  raised: "{fact} raised {outcome} {effect}"
  lowered: "{fact} lowered {outcome} {effect}"

letter:
  reference: Reference
  greeting: Dear {name},
  greeting_unnamed: Dear applicant,
  closing: Yours sincerely,
  signature_unnamed: The applications team
  headline:
    approved: Your application has been approved
    declined: Your application has been declined
    undecided: Your {outcome} is {result}
  opening:
    approved: Thank you for your application. We are pleased to tell you that we have approved it.
    declined: Thank you for your application. We are sorry that we cannot approve it.
    undecided: Thank you for your application. This letter explains how we arrived at your {outcome}.
  # What the score is, said once.
  method:
    out_of_100: We assessed your application automatically, using a statistical model that works out your {outcome} out of 100.
    chance: We assessed your application automatically, using a statistical model that estimates your {outcome}.
    score: We assessed your application automatically, using a statistical model that works out your {outcome} in points.
    prediction: We worked out your {outcome} automatically, using a statistical model.
  cutoff:
    higher: Yours is {result}, and we approve applications at {cutoff} or more.
    lower: Yours is {result}, and we approve applications at {cutoff} or less.
    prediction_higher: Your {outcome} is {result}, and we approve applications at {cutoff} or more.
    prediction_lower: Your {outcome} is {result}, and we approve applications at {cutoff} or less.
  reasons_heading:
    approved: What counted in your favor
    declined: The main reasons
    undecided: What made the most difference
  no_reasons:
    approved: None of your details did better than the typical applicant's, but together they were enough.
    undecided: None of your details made a noticeable difference from the typical applicant's.
  typical:
    background:
      one: We compared you with one other applicant, whom we call “typical”.
      other: “Typical” means the average of the {count} applicants we compared you with.
    near_cutoff:
      one: We compared you with the applicant in our data who most narrowly qualifies, whom we call “typical”.
      other: “Typical” means the average of the {count} applicants in our data who most narrowly qualify. We compared you with them because a comparison with all applicants would not show why you fell short.
  chart:
    heading: How your {outcome} adds up
    start: Average of the applicants compared
    other: All other factors
    rounding: Rounding
    result: Your {outcome}
    cutoff: "Needed: {cutoff}"
  data:
    heading: The information we used
    detail: Detail
    yours: Yours
    typical: Typical
    note: Please check it, and tell us if anything is wrong or out of date.
  review:
    heading: How to ask for a review
    rights: You can ask for a person to review this decision, give us your point of view, and have wrong information corrected.
    contact: To do so, contact {contact} and quote reference {reference}.
    contact_unnamed: To do so, reply to this letter and quote reference {reference}.
  limits:
    heading: About this explanation
    general: This is a simplified account, with rounded figures. The model weighs your details together, so changing one of them may not move your {outcome} by the amount shown, and comparing you with a different group would give different amounts.
    estimated: The amounts are estimates, and may be out by about {error}.
  # For an application that a rule declines, and that the model would have approved.
  rule_alone: We assessed your application automatically. It does not meet a condition that every application must meet.

counterfactual:
  heading: What would have changed the result
  letter_heading:
    approval: What would have changed the decision
    prediction: What would have changed your {outcome}
  change:
    amount: your {label} at {new} instead of {old}
    category: your {label} recorded as “{new}” instead of “{old}”
    boolean: “{label}” recorded as {new} instead of {old}
  found:
    approval: With {changes}, and all else the same, this application would have been approved.
    prediction: With {changes}, and all else the same, your {outcome} would have been {result}.
  note: These are examples, not an offer or a promise. A new application is assessed afresh.
  formulas: Figures that we calculate from these details would change with them.
  named: your {labels}
  unnamed: the details that you could change
  impossible:
    approval: Within the limits that we considered, no change to {details} would dependably have led to approval.
    prediction: Within the limits that we considered, no change to {details} would dependably have brought your {outcome} to the level that we looked for.
  not_found:
    approval: We looked for a change to {details} that would have led to approval, and found none. One may still exist.
    prediction: We looked for a change to {details} that would have brought your {outcome} to the level that we looked for, and found none. One may still exist.
  not_needed:
    approval: The application is approved as it is.
    prediction: The {outcome} already meets the aim.
  option: "Option {number}: result {result}, cost {cost}, distance from real applicants {distance}"
  arrow: "{old} → {new}"
  cost: cost
  with_distance: cost plus {weight} times distance
  proven: The first option is proven to have the lowest {measure}. Cost and distance are in typical deviations from the median.
  unproven: The options have the lowest {measure} that a limited search found. Cost and distance are in typical deviations from the median.

# From here on, the reader is the person who reviews a decision.
anchor:
  heading: What the model's decision rests on
  clause: "{label} {is} {condition}"
  above: above {above}
  at_most: at most {at_most}
  above_at_most: above {above} and at most {at_most}
  level: “{value}”
  many: one of {count} values ({levels})
  missing: not on record
  present: on record
  decides: {approved: approves, declined: declines}
  rule: When {rule}, the model {decides} {precision} of test cases, and very likely at least {bound} of all such cases.
  coverage: Of the applicants in the background, {coverage} meet these conditions.
  empty: Whatever the details, the model {decides} {precision} of the background's applicants.
  too_few: The background has too few rows to confirm the precision that was asked for.
  not_found: No short rule reaches the precision that was asked for. This is the best that was found.
  note: The {tested} test cases are not real applicants. They are background rows in which each value that breaks the rule was replaced by this applicant's.

lime:
  heading: How small changes move the {outcome}
  more: a rise of {step} in {label}
  having: the value “{value}” for {label}
  held: "{term} (with {labels} held fixed)"
  raises: "{term} raises the {outcome} by about {effect}."
  lowers: "{term} lowers the {outcome} by about {effect}."
  reliable: Near this application, straight lines account for {fidelity} of how the model varies.
  unreliable: Poor fit. Near this application, straight lines account for only {fidelity} of how the model varies, so do not rely on these figures.
  note: A linear model fitted to the model's outputs near this application (LIME). A category is compared with the background's others.

ice:
  heading: One detail at a time
  title: "{label}: {value}"
  range: With only the {label} varied, the {outcome} runs from {low} to {high}.
  flat: With only the {label} varied, the {outcome} stays at {low}.
  crossing:
    one: It crosses the cut-off between {before} and {after}.
    other: It crosses the cut-off {count} times, nearest between {before} and {after}.
  note: The solid dot is this application, the dashed line the cut-off, and a ring marks a crossing. Shaded values do not occur among similar applicants, so the model is guessing there.

case_file:
  text:
    title: Case file {reference}
    reasons: The reasons given
    waterfall: How the {outcome} adds up
    force: The pushes for and against
    shapley: Every factor's effect
    backgrounds: Compared with other groups
    backgrounds_note: An effect is measured from a group's average, so another group gives other amounts. Those in bold point the other way.
    average: Group's average
    agreement: Where the methods agree
    agreement_note: The methods answer different questions, so they need not agree. The options can name only what may change, and a curve counts if it crosses the cut-off.
    data: The information used
    yours: This applicant
  summary:
    approved: Approved. The {outcome} is {result}, and the cut-off is {cutoff}.
    declined: Declined. The {outcome} is {result}, and the cut-off is {cutoff}.
    undecided: The {outcome} is {result}.
    rule_alone: The model would have approved, but a rule declined the application.
    rule_too: A rule declined the application as well.
  average: average {figure}
  exact: These Shapley values are exact, so they have no error bars.
  sampled: These Shapley values are sampled, and the bracket under each bar spans two standard errors either way.
  groups: {background: the whole background, near_cutoff: those who narrowly qualify}
  named_group: the group “{name}”
  unavailable: Not available, because the model refused a made-up case. {why}
  group: "{group} ({size})"
  turned: Compared with {group}, the reasons would no longer include {labels}, where the effect vanishes or turns.
  entered: Compared with {group}, the main reasons would include {labels}.
  steady: Compared with {group}, the main reasons stay the same.
  methods: {shap: Shapley values, lime: LIME, anchor: the anchor, counterfactual: the options, ice: the curves}
  shared: Most of the methods point to {labels}.
  unshared: No factor is singled out by most of the methods.
  alone: "Singled out only by {method}: {labels}."
