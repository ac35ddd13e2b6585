key: payouts
fields:
  - {key: payees, type: json}
  - {key: receipt, type: text}
activities:
  - {key: list, reads: [], writes: [payees]}
  - {key: pay, multi_instance: true, reads: [payees], writes: [receipt], effect: compensable, spheres: [pay]}
  - {key: report, reads: [], writes: []}
