# No flows: the credit check decides which gates are taken and which are passed over.
key: order
fields:
  - {key: items, type: text}
  - {key: payment, type: text}
  - {key: credit, type: choice, options: [pass, fail]}
  - {key: packages, type: integer}
  - {key: tracking, type: text}
  - {key: refusal, type: text}
activities:
  - {key: receive, reads: [], writes: [items, payment]}
  - {key: check_credit, reads: [payment], writes: [credit], provisional: {credit: pass}}
  - {key: pick, reads: [items], writes: [packages], when: credit == "pass", effect: compensable}
  - {key: ship, reads: [packages], writes: [tracking], effect: irreversible}
  - {key: refuse, reads: [payment], writes: [refusal], when: credit == "fail"}
