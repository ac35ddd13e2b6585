key: delivery
name: Take in a delivery

fields:
  - key: items
    type: table
    label: Items
    row_key: sku
    columns:
      - {key: sku, type: text, label: SKU}
      - {key: note, type: text, label: Note}
      - {key: weight, type: decimal, label: Weight}
      - {key: due, type: date, label: Due}
      - {key: cost, type: decimal, label: Secret cost}
      - {key: counted, type: integer, label: Counted}
      - {key: load, type: decimal, label: Load, formula: weight * counted}
      - {key: value, type: decimal, label: Secret value, formula: cost * counted}
      - {key: intact, type: boolean, label: Intact}
      - {key: photo, type: file, label: Photo}
      - {key: shelf, type: text, label: Shelf, required: true}
  - {key: total, type: decimal, label: Total load, formula: 'sum(items.map(i, i.load))'}
  - {key: worth, type: decimal, label: Secret worth, formula: 'sum(items.map(i, i.value))'}

activities:
  - {key: count, name: Count, group: clerks, reads: [items.note, items.weight], writes: [items.counted, items.intact, items.photo]}
  - {key: shelve, name: Shelve, group: clerks, for_each: items, reads: [items.note], writes: [items.shelf], not_by: [count]}
  - {key: close, name: Close, group: clerks, reads: [items.shelf], writes: []}

flows:
  - {from: start, to: count}
  - {from: count, to: shelve}
  - {from: shelve, to: close}
  - {from: close, to: end}
