job: [tables.sql, ttl.sql]
set: {table.exec.state.ttl: 1 h}
tests:
  - name: each write prolongs a group, and an expired one starts again without a retraction
    steps:
      - {send: clicks, rows: [{page: a, n: 1}]}
      - wait: 59 min
      - {send: clicks, rows: [{page: a, n: 2}]}
      - wait: 59 min
      - {send: clicks, rows: [{page: a, n: 4}]}
      - wait: 1 h
      - {send: clicks, rows: [{page: a, n: 8}]}
      - expect: totals
        changes: [+I: {total: 1}, -U: {total: 1}, +U: {total: 3}, -U: {total: 3}, +U: {total: 7}, +I: {total: 8}]

  - name: a restore does not prolong state
    steps:
      - {send: clicks, rows: [{page: a, n: 1}]}
      - checkpoint
      - wait: 40 min
      - crash
      - wait: 40 min
      - {send: clicks, rows: [{page: a, n: 2}]}
      - {expect: totals, changes: [+I: {total: 1}, +I: {total: 2}]}

  - name: the hint wins over the setting
    steps:
      - {send: clicks, rows: [{page: a, n: 1}]}
      - wait: 1 min
      - {send: clicks, rows: [{page: a, n: 2}]}
      - {expect: hinted_totals, changes: [+I: {total: 1}, +I: {total: 2}]}
      - {expect: hinted_pages, changes: [+I: {page: a}, +I: {page: a}]}

  - name: the hint gives each side of a join its own time, which a match does not prolong
    steps:
      - {send: ads, rows: [{page: a, ad: old}]}
      - wait: 40 s
      - {send: clicks, rows: [{page: a, n: 1}]}
      - wait: 40 s
      - {send: clicks, rows: [{page: a, n: 2}]}
      - wait: 30 min
      - {send: ads, rows: [{page: a, ad: new}]}
      - {expect: hinted_join, rows: [{n: 1, ad: old}, {n: 1, ad: new}, {n: 2, ad: new}]}

  - name: a duplicate passes once its key has expired
    steps:
      - {send: clicks, rows: [{page: a, n: 1}]}
      - wait: 40 min
      - {send: clicks, rows: [{page: a, n: 2}]}
      - wait: 40 min
      - {send: clicks, rows: [{page: a, n: 3}]}
      - {expect: first_clicks, rows: [{n: 1}, {n: 3}]}

  - name: a tombstone for an expired key deletes nothing
    steps:
      - {send: titles, changes: [+I: {page: a, title: Home}]}
      - wait: 1 h
      - {send: titles, changes: [-D: {page: a}]}
      - {expect: current_titles, table: [{page: a, title: Home}]}
