key: claim
approval: four_eyes
fields:
  - {key: amount, type: decimal, label: Amount}
  - {key: secret, type: text}
  - {key: count, type: integer}
  - {key: due, type: date}
  - {key: kind, type: choice, options: [car, home]}
  - {key: extra, type: json}
  - {key: approved, type: boolean, required: true}
  - {key: receipt, type: text}
  - {key: doubled, type: decimal, formula: amount * 2}
activities:
  - {key: assess, group: assessors, reads: [amount], writes: [approved, count, due, kind, extra]}
  - {key: pay, group: finance, reads: [amount, approved], writes: [receipt], effect: compensable}
flows:
  - {from: start, to: assess}
  - {from: assess, to: pay}
  - {from: pay, to: end}
