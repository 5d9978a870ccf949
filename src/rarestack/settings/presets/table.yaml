# Any table: the root study less everything that is particular to AST.
data: {source: table}
cohort:
  id: null
  eligible: {}
  drop: []
  categorical: []
  indices: []
  ranges: {}
  missing_codes: {}
  levels: {}
  subgroups: []
label: {by: null, uln: null}
