# A loop. Going back to prepare redoes each note, and keeps each measurement and the decision after it.
key: survey
fields:
  - {key: topic, type: text}
  - {key: done, type: boolean}
  - {key: summary, type: text}
activities:
  - {key: prepare, reads: [], writes: [topic]}
  - {key: measure, reads: [], writes: [done], effect: compensable}
  - {key: note, reads: [topic], writes: [summary]}
  - {key: publish, reads: [summary], writes: []}
gateways:
  - {key: again, type: exclusive}
  - {key: enough, type: exclusive}
flows:
  - {from: start, to: prepare}
  - {from: prepare, to: again}
  - {from: again, to: measure}
  - {from: measure, to: note}
  - {from: note, to: enough}
  - {from: enough, to: again, when: '!done'}
  - {from: enough, to: publish, when: done}
  - {from: publish, to: end}
