# Rules of each kind. The fee is set after assess, which does not itself read the amount.
key: claim
fields:
  - {key: policy, type: text}
  - {key: amount, type: decimal}
  - {key: grade, type: text}
  - {key: fee, type: decimal}
  - {key: remind_at, type: datetime}
  - {key: reminded, type: boolean}
  - {key: rate, type: decimal}
  - {key: suspect, type: boolean}
  - {key: paid, type: decimal}
activities:
  - {key: enter, reads: [], writes: [amount]}
  - {key: assess, reads: [], writes: [grade]}
  - {key: pay, reads: [fee, rate, suspect], writes: [paid]}
flows:
  - {from: start, to: enter}
  - {from: enter, to: assess}
  - {from: assess, to: pay}
  - {from: pay, to: end}
rules:
  - key: large
    trigger: {committed: enter}
    when: amount > 1000
    do: [{notify: operator, message: '"A claim of " + string(amount)'}]
  - key: fee
    trigger: {committed: assess}
    do: [{set: {fee: amount * 0.1}}]
  - key: remind
    trigger: {at: remind_at}
    do: [{set: {reminded: 'true'}}, {notify: operator}]
  - key: rate
    trigger: {signal: rate}
    when: signal.policy == policy
    do: [{set: {rate: double(signal.rate)}}]
  - key: fraud
    trigger: {committed: assess}
    when: grade == "fraud"
    for: {definition: claim, where: other.policy == policy}
    do: [{set: {suspect: 'true'}}]
  - key: timeout
    trigger: {aborted: pay, code: network}
    do: [{recover: retry, apply: true}]
