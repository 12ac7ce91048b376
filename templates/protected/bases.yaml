# What a law may protect. A feature looks like a basis if its name or label matches `names`, or one of its categories
# matches `categories`. Both are regular expressions, in lower case. The audit pack reports every basis, and a
# jurisdiction those that it lists under `restricted`.
sex:
  names: '\b(sex|gender|male|female|geschlecht|sexe|sexo|género)\b'
  categories: '\b(male|female|wom[ae]n|husband|wife)\b'
marital status:
  names: '\b(marital|marriage|married|(family|civil) status|familienstand|(état|estado) (civil|matrimonial))\b'
  categories: '\b((un)?married|divorced|widow\w*|husband|wife)\b'
race or color:
  names: '\b(race|racial|ethnic\w*|skin colou?r|hispanic|hautfarbe|raza|etnia)\b'
  categories: '\b(african.american|caucasian|hispanic|latin[oa])\b'
religion:
  names: '\b(religi\w+|creed|konfession)\b'
  categories: '\b(catholic|protestant|christian|jewish|muslim|hindu|buddhist)\b'
national origin:
  names: '\b(nationalit\w+|nacionalidad|national origin|native (country|language)|(country|place) of (birth|origin)|birth ?(country|place)|foreign (born|worker)|ancestry)\b'
disability:
  names: '\b(disabilit\w+|disabled|behinderung|handicap|discapacidad)\b'
public assistance:
  names: '\b(public assistance|welfare|food stamps|tanf)\b'
  categories: '\b(public assistance|welfare|food stamps|tanf)\b'
age:
  # Not the age of an account or a car.
  names: '^((applicant|borrower|customer|client|person|your)(.?s)? )?(age|alter|âge|edad)( \(?(in )?(years|yrs)\)?| band| group| at application)?$|\b(dob|(date|year|days) (of |since )?birth|birth ?(date|year))\b'
