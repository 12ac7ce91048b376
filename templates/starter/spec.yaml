# A logistic regression on synthetic loans. Paths are relative to this file.
name: Personal loans
lender:
  name: Example Bank
  address: [1 Market Square, "Sampletown, MA 01234"]
  contact: our credit review team at 555-0100 or review@bank.example

model:
  # With a model of your own, replace this line by `path: model.skops`.
  fit: {estimator: logistic, data: past_loans.csv, target: status}
  favourable: repaid

decision: {approve_at: 0.6}

background: {path: past_loans.csv, sample: 100}

applicants:
  path: applicants.csv
  id: application_id
  name: full_name
  address: [street, city]

features:
  age: {unit: years}
  income: {label: annual income, unit: USD, change: {direction: up, step: 500}}
  children: {label: number of children, kind: number}
  days_employed: {label: time in employment, unit: days, change: {direction: up, step: 30}}
  owns_property:
    label: property owner
    statements: {true: You own property, false: You do not own property}
  has_work_phone:
    label: work phone
    statements: {true: You gave us a work phone number, false: You gave us no work phone number}
  owns_car:
    label: car owner
    statements: {true: You own a car, false: You do not own a car}

methods: {shap: {}, counterfactual: {}}
reports: {letter: {formats: [html, pdf]}}
