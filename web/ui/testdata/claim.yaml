key: claim
name: Settle a claim
approval: four_eyes
fields:
  - {key: secret, type: text, label: Private remark}
  - {key: story, type: text, label: Story, section: Claim, help: What happened.}
  - {key: amount, type: decimal, label: Amount, section: Claim, required: true}
  - {key: items, type: integer, label: Items, section: Claim}
  - {key: urgent, type: boolean, label: Urgent, section: Claim}
  - {key: kind, type: choice, label: Kind, section: Claim, options: [Theft, Fire]}
  - {key: day, type: date, label: Day, section: Details}
  - {key: seen, type: datetime, label: Seen, section: Details}
  - {key: extra, type: json, label: Extra, section: Details}
  - {key: reason, type: text, label: Grounds, section: Details}
  - {key: receipt, type: text, label: Receipt}
activities:
  - key: enter
    name: Enter claim
    group: clerks
    reads: [story, items, seen, extra]
    writes: [story, amount, items, urgent, kind, day, seen, extra, reason]
  - {key: pay, name: Pay out, group: clerks, reads: [amount], writes: [receipt], effect: irreversible}
  - {key: file, name: File claim, reads: [amount]}
gateways:
  - {key: again, name: "Anything else?", type: exclusive}
flows:
  - {from: start, to: enter}
  - {from: enter, to: pay}
  - {from: pay, to: again}
  - {from: again, to: file}
  - {from: again, to: end, name: Close the claim}
  - {from: file, to: end}
