# Elevated AST in NHANES adults, with the default model.
data: {source: nhanes}
cohort:
  id: SEQN
  eligible: {RIDAGEYR: {min: 18}, LBXSASSI: {above: 0}}
  drop: [cycle]
  categorical: [RIAGENDR]
  indices: [VNEGFR, homa_ir, nlr, plr, sii, tg_hdl_ratio, tyg_index]
  ranges: {BMXBMI: {min: 10, max: 150}}
  missing_codes: {ALQ130: [777, 999]}
  levels: {RIAGENDR: {"1": male, "2": female}}
  subgroups: [RIAGENDR, cycle]
label: {column: LBXSASSI, by: RIAGENDR, uln: {male: 48, female: 43, default: 45}}
report: {title: Elevated AST in adults}
