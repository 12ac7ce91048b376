# yaml-language-server: $schema=spec.schema.json
# Real loans, with gaps and text categories. Run examples/credit/prepare.py first.
# The source does not name its currency, so amounts have no unit.
name: Consumer credit
lender: {name: Example Bank, contact: our credit review team at 555-0100}

model:
  path: ../examples/credit/generated/model.skops
  favourable: good
  outcome: chance of repaying

decision: {approve_at: 0.7}
background: {path: ../examples/credit/generated/background.csv}
applicants: {path: ../examples/credit/generated/applicants.csv, id: application_id}

features:
  Seniority: {label: job tenure, unit: years}
  Home:
    label: housing
    levels: {owner: own home, rent: rented, parents: with parents, priv: private contract, ignore: not known}
  Time: {label: loan term, unit: months, change: {step: 6, weight: 2}}
  Age: {unit: years}
  Marital: {label: marital status, levels: {widow: widowed}}
  Records:
    label: adverse credit records
    statements: {yes: You have adverse credit records, no: You have no adverse credit records}
  Job: {label: type of employment, levels: {fixed: permanent, partime: part-time, others: other}}
  Income: {change: {direction: up, step: 5}}
  Debt: {change: {direction: down, step: 100}}
  Amount: {label: requested amount, change: {direction: down, step: 50, min: 300}}
  Price: {label: purchase price}

groups:
  loan_size: {features: [Amount, Price], label: loan size, code: R07}

methods: {shap: {}, counterfactual: {}, anchor: {}, lime: {}, ice: {}}

reports:
  letter: {}
  case_file:
    for: declined
    backgrounds:
      tenants: {where: Home == "rent"}
