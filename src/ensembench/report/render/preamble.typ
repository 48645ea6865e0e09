#set page(paper: "a4", margin: (x: 2.24cm, y: 2.4cm), numbering: "1")
#set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans"), size: 10.5pt, lang: "en", hyphenate: false)
#set par(justify: true, leading: 0.58em, spacing: 1.1em)
#set list(indent: 0.8em, spacing: 0.75em)
#set enum(indent: 0.8em, spacing: 0.75em)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 3): set text(size: 11.5pt)
#show link: set text(fill: rgb("#0b4f7a"))
#show raw: set text(size: 1.03em)
#set outline(depth: 2, indent: 1.2em)
#show outline.entry: set text(size: 9pt)
#show outline.entry: set block(above: 0.5em)

#let caption(name, body) = block(width: 100%, sticky: true, below: 0.7em, {
  set text(size: 9pt)
  set align(left)
  [#strong(name) #body]
})

#let exhibit(body) = block(width: 100%, breakable: false, above: 1.4em, below: 1.4em, body)

// Nothing may float above the title.
#let floating(body) = context place(
  if here().page() == 1 { bottom } else { auto },
  float: true,
  clearance: 1.4em,
  block(width: 100%, body),
)

#let stale(body) = highlight(fill: rgb("#ffe14d"), text(fill: rgb("#9b0000"), body))

#let contents = block(above: 1em, below: 1.5em, {
  show outline.entry: set block(above: 0.45em)
  outline(title: none, depth: 1)
})

#let references(entries) = {
  heading[References]
  set text(size: 9pt)
  grid(columns: 2, gutter: 0.65em, ..entries)
}

#let turned(body) = rotate(-90deg, reflow: true, box(body))

#let panel(size, half, gutter, columns, aligns, header, rows, footer) = align(center, {
  set text(size: size, number-width: "tabular", ligatures: false)
  set par(justify: false, leading: 0.4em)
  let last = columns.len() - 1
  table(
    columns: columns,
    column-gutter: gutter,
    align: (x, y) => aligns.at(x) + if y == 0 { bottom } else { top },
    stroke: none,
    inset: (x, y) => (
      left: if x == 0 { 0pt } else { half },
      right: if x == last { 0pt } else { half },
      y: if y == 0 { 0.47em } else { 0.31em },
    ),
    table.hline(stroke: 0.8pt),
    table.header(..header),
    table.hline(stroke: 0.4pt),
    ..rows,
    ..if footer.len() > 0 { (table.hline(stroke: 0.4pt), ..footer) },
    table.hline(stroke: 0.8pt),
  )
})

// A mark takes no room, so that the digits of a column stay in line.
#let mark(body) = box(width: 0pt, align(left, move(dy: -0.15em, text(size: 7pt, body))))

#let algorithm(title, header, steps) = align(left, {
  set par(justify: false)
  set block(spacing: 0.6em)
  line(length: 100%, stroke: 0.8pt)
  title
  line(length: 100%, stroke: 0.4pt)
  for entry in header { block(entry) }
  for (number, (indent, step)) in steps.enumerate(start: 1) {
    block(above: 0.85em, par(hanging-indent: 3.2em + indent * 1.4em, {
      box(width: 1.4em, align(right, text(size: 8.5pt)[#number:]))
      h(0.6em + indent * 1.4em)
      step
    }))
  }
  line(length: 100%, stroke: 0.8pt)
})
