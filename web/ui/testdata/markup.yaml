# The test puts markup in the place of each ¤.
key: process¤
name: Process ¤
description: About ¤
fields:
  - {key: text¤, type: text, label: Text ¤, section: Section ¤, help: Help ¤}
  - {key: choice¤, type: choice, options: [Option ¤]}
  - {key: json¤, type: json}
  - {key: file¤, type: file, label: File ¤}
  - {key: unused¤, type: text}
  - {key: n, type: decimal, label: Number ¤}
  - {key: total¤, type: decimal, formula: n * 2}
  - {key: rows, type: table, label: Rows ¤, row_key: id, columns: [{key: id, type: text, label: Id ¤}, {key: cell, type: text, label: Cell ¤}]}
activities:
  - {key: first¤, name: First ¤, description: Do ¤, group: Group ¤, reads: [text¤], writes: [text¤, choice¤, json¤, n], spheres: [Sphere ¤]}
  - {key: second¤, group: Group ¤, reads: [text¤, choice¤], writes: [n, file¤], effect: compensable}
  - {key: third¤, name: Third ¤, reads: [choice¤, json¤, total¤], writes: [text¤], provisional: {text¤: Guess ¤},
    needs: [Room ¤], ensure: 'n != 9'}
gateways:
  - {key: gate¤, name: Gate ¤, type: exclusive}
flows:
  - {from: start, to: first¤}
  - {from: first¤, to: second¤, name: Flow ¤}
  - {from: second¤, to: gate¤}
  - {from: gate¤, to: third¤}
  - {from: gate¤, to: end, name: Stop ¤}
  - {from: third¤, to: end}
rules:
  - {key: tell¤, description: Rule ¤, trigger: {committed: first¤}, do: [{notify: Group ¤}]}
  - {key: err¤, trigger: {committed: first¤}, do: [{abort: third¤, reason: Reason ¤}]}
  - {key: heed¤, trigger: {after: 1h, since: {signal: Signal ¤}}, do: [{start_case: process¤}, {report: [text¤]}]}
