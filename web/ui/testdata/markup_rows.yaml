# The test puts markup in the place of each ¤.
key: rows¤
fields:
  - key: rows
    type: table
    label: Rows ¤
    help: Help ¤
    row_key: id
    columns:
      - {key: id, type: text, label: Id ¤}
      - {key: cell, type: text, label: Cell ¤, help: Help ¤}
      - {key: kind, type: choice, options: [Option ¤]}
activities:
  - {key: list¤, reads: [], writes: [rows]}
  - {key: each¤, name: Each ¤, description: Do ¤, for_each: rows, reads: [rows.cell], writes: [rows.kind]}
flows: [{from: start, to: list¤}, {from: list¤, to: each¤}, {from: each¤, to: end}]
