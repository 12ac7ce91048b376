# United States: the adverse action notice.
# Model-written in plain words. Have your counsel review it: a file of this name in your own templates replaces any part.
as_of: 2027-01
requires: [name, address, contact, regulator]

# What a decision may not rest on, or only on conditions. protected/bases.yaml says how each is recognised.
restricted:
  sex:
    cites: "12 CFR 1002.6(b)(1) and (9)"
    rule: A creditor may not take it into account.
  marital status:
    cites: "12 CFR 1002.6(b)(1) and (8)"
    rule: A creditor must judge married and unmarried applicants by the same standards.
  race or color:
    cites: "12 CFR 1002.6(b)(1) and (9)"
    rule: A creditor may not take it into account.
  religion:
    cites: "12 CFR 1002.6(b)(1) and (9)"
    rule: A creditor may not take it into account.
  national origin:
    cites: "12 CFR 1002.6(b)(1) and (9)"
    rule: A creditor may not take it into account.
  public assistance:
    cites: "12 CFR 1002.6(b)(2)(i) and (iii)"
    rule: A scoring system may not take into account that income comes from it.
  age:
    cites: "12 CFR 1002.6(b)(2) and 1002.2(o)"
    rule: Beyond the capacity to contract, only an empirically derived and statistically sound scoring system may score it, and it must not count against anyone aged 62 or more.

passages:
  bureau:
    cites: "15 U.S.C. 1681m(a)(3) and (4) (FCRA 615(a))"
    when: [declined, bureau]
    en:
      heading: Your credit report
      text: "We based this decision wholly or partly on a report from the consumer reporting agency {bureau}, {bureau_address}, telephone {bureau_phone}. The agency did not make the decision and cannot tell you the reasons for it. You have the right to a free copy of your report if you ask the agency within 60 days of receiving this notice, and to dispute with the agency anything in it that is inaccurate or incomplete."
    de:
      heading: Ihre Kreditauskunft
      text: "Wir haben diese Entscheidung ganz oder teilweise auf einen Bericht dieser Auskunftei gestützt: {bureau}, {bureau_address}, Telefon {bureau_phone}. Sie hat die Entscheidung nicht getroffen und kann Ihnen die Gründe nicht nennen. Sie haben Anspruch auf eine kostenlose Kopie des Berichts, wenn Sie diese binnen 60 Tagen nach Erhalt dieses Schreibens dort anfordern, und können dort falsche oder unvollständige Einträge beanstanden."
    fr:
      heading: Votre rapport de crédit
      text: "Nous avons fondé cette décision, en tout ou en partie, sur un rapport de l’agence {bureau}, {bureau_address}, téléphone {bureau_phone}. L’agence n’a pas pris la décision et ne peut pas vous en donner les motifs. Vous avez droit à une copie gratuite du rapport si vous la lui demandez dans les 60 jours suivant la réception de cet avis, et vous pouvez contester auprès d’elle toute information inexacte ou incomplète."
    es:
      heading: Su informe de crédito
      text: "Basamos esta decisión, total o parcialmente, en un informe de la agencia {bureau}, {bureau_address}, teléfono {bureau_phone}. La agencia no tomó la decisión y no puede explicarle los motivos. Tiene derecho a una copia gratuita del informe si se la pide en los 60 días siguientes a la recepción de este aviso, y a impugnar ante ella cualquier dato inexacto o incompleto."
  score:
    cites: "15 U.S.C. 1681m(a)(2) and 1681g(f)(1) (FCRA 615(a))"
    when: [declined, score]
    en:
      text: "We also used your credit score from {bureau}. On {score_date} it was {score}, on a range from {score_low} to {score_high}. It reflects your credit report, and can change as that does. The key factors that adversely affected it: {score_factors}."
    de:
      text: "Wir haben auch Ihren Kreditscore von {bureau} verwendet. Am {score_date} betrug er {score}, auf einer Skala von {score_low} bis {score_high}. Er beruht auf Ihrer Kreditauskunft und kann sich mit ihr ändern. Die wichtigsten Faktoren, die ihn belastet haben: {score_factors}."
    fr:
      text: "Nous avons aussi utilisé votre score de crédit fourni par {bureau}. Le {score_date}, il était de {score}, sur une échelle de {score_low} à {score_high}. Il reflète votre rapport de crédit et peut évoluer avec lui. Les principaux facteurs qui l’ont abaissé : {score_factors}."
    es:
      text: "También utilizamos su puntuación de crédito de {bureau}. El {score_date} era de {score}, en una escala de {score_low} a {score_high}. Refleja su informe de crédito y puede cambiar con él. Los factores clave que la perjudicaron: {score_factors}."
  equal_credit:
    cites: "12 CFR 1002.9(a)(2) and (b)(1)"
    when: [declined]
    en:
      heading: Equal Credit Opportunity Act notice
      text: "Under the federal Equal Credit Opportunity Act, a creditor must not discriminate against a credit applicant on the basis of race, color, religion, national origin, sex, marital status, or age (as long as the applicant has the capacity to enter into a binding contract); because some or all of the applicant's income comes from a public assistance program; or because the applicant has in good faith exercised a right under the Consumer Credit Protection Act. The creditor is {lender}, {lender_address}. The federal agency that administers its compliance with this law is {regulator}, {regulator_address}."
    de:
      heading: Hinweis nach dem Equal Credit Opportunity Act
      text: "Nach dem US-Bundesgesetz Equal Credit Opportunity Act darf ein Kreditgeber niemanden wegen Rasse, Hautfarbe, Religion, nationaler Herkunft, Geschlecht, Familienstand oder Alter (Geschäftsfähigkeit vorausgesetzt) benachteiligen; ebenso wenig, weil Einkünfte ganz oder teilweise aus öffentlichen Hilfen stammen oder weil jemand in gutem Glauben ein Recht aus dem Consumer Credit Protection Act ausgeübt hat. Kreditgeber ist {lender}, {lender_address}. Die Einhaltung überwacht diese Bundesbehörde: {regulator}, {regulator_address}."
    fr:
      heading: Avis au titre de l’Equal Credit Opportunity Act
      text: "La loi fédérale Equal Credit Opportunity Act interdit à un prêteur toute discrimination fondée sur la race, la couleur, la religion, l’origine nationale, le sexe, l’état matrimonial ou l’âge (pourvu que le demandeur ait la capacité de contracter), sur le fait que tout ou partie de ses revenus provient d’une aide publique, ou sur l’exercice de bonne foi d’un droit prévu par le Consumer Credit Protection Act. Le prêteur est {lender}, {lender_address}. L’organisme fédéral qui veille au respect de cette loi est {regulator}, {regulator_address}."
    es:
      heading: Aviso de la Ley de Igualdad de Oportunidades de Crédito
      text: "La Ley federal de Igualdad de Oportunidades de Crédito prohíbe a un acreedor discriminar a un solicitante por raza, color, religión, origen nacional, sexo, estado civil o edad (siempre que tenga capacidad para contratar); porque la totalidad o parte de sus ingresos proceda de un programa de asistencia pública; o por haber ejercido de buena fe un derecho de la Ley de Protección del Crédito al Consumidor. El acreedor es {lender}, {lender_address}. La agencia federal que vela por su cumplimiento es {regulator}, {regulator_address}."
