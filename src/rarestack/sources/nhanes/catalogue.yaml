# NHANES 1999-2018 (US National Center for Health Statistics, public domain).

# The files of each cycle, by its first year. The demographics come first.
files:
  1999: [DEMO, ALQ, BMX, LAB06, LAB10, LAB10AM, LAB11, LAB13, LAB13AM, LAB18, LAB25]
  2001: [DEMO_B, ALQ_B, BMX_B, L06_B, L10AM_B, L10_B, L11_B, L13AM_B, L13_B, L25_B, L40FE_B,
         L40_B]
  2003: [DEMO_C, ALQ_C, BMX_C, L06TFR_C, L10AM_C, L10_C, L11_C, L13AM_C, L13_C, L25_C, L40FE_C,
         L40_C]
  2005: [DEMO_D, ALQ_D, BIOPRO_D, BMX_D, CBC_D, CRP_D, FERTIN_D, FETIB_D, GHB_D, GLU_D, HDL_D,
         TCHOL_D, TRIGLY_D]
  2007: [DEMO_E, ALQ_E, BIOPRO_E, BMX_E, CBC_E, CRP_E, FERTIN_E, GHB_E, GLU_E, HDL_E, TCHOL_E,
         TRIGLY_E]
  2009: [DEMO_F, ALQ_F, BIOPRO_F, BMX_F, CBC_F, CRP_F, FERTIN_F, GHB_F, GLU_F, HDL_F, TCHOL_F,
         TRIGLY_F]
  2011: [DEMO_G, ALQ_G, BIOPRO_G, BMX_G, CBC_G, GHB_G, GLU_G, HDL_G, TCHOL_G, TRIGLY_G]
  2013: [DEMO_H, ALQ_H, BIOPRO_H, BMX_H, CBC_H, GHB_H, GLU_H, HDL_H, INS_H, TCHOL_H, TRIGLY_H]
  2015: [DEMO_I, ALQ_I, BIOPRO_I, BMX_I, CBC_I, FERTIN_I, GHB_I, GLU_I, HDL_I, HSCRP_I, INS_I,
         TCHOL_I, TRIGLY_I]
  2017: [DEMO_J, ALQ_J, BIOPRO_J, BMX_J, CBC_J, FERTIN_J, FETIB_J, GHB_J, GLU_J, HDL_J, HSCRP_J,
         INS_J, TCHOL_J, TRIGLY_J]

# Earlier names of a variable.
renamed: {LBDHDL: LBDHDD, LBXHDD: LBDHDD, LBDSCR: LBXSCR, LBDSLDSI: LBXSLDSI, LBDFER: LBXFER,
          LBXPCT: LBDPCT, LBDSPH: LBXSPH}

# "Refused" and "don't know" gained a digit in 2005.
recoded:
  1999: &two_digit_codes {ALQ130: {77: 777, 99: 999}}
  2001: *two_digit_codes
  2003: *two_digit_codes

# Slope and intercept onto the scale of the other cycles, from CDC's codebooks.
bridges:
  1999: {LBXSCR: [1.013, 0.147]}
  2005: {LBXSCR: [0.978, -0.016]}
  2017:
    LBXSASSI: [1.018, 3.762]
    LBXSLDSI: [0.8568, 2.062]
    LBXSCK: [0.9360, 1.059]
    LBXSBU: [1.001, 0.4488]
    LBXSCR: [1.051, -0.06945]
    LBXSUA: [0.9323, 0.2326]
    LBXSAL: [1.044, 0.01128]
    LBXSIR: [0.9776, -4.494]
    LBXSTR: [0.9655, -7.020]

variables:
  RIAGENDR: Sex
  RIDAGEYR: Age (years)
  ALQ130: Drinks per drinking day
  BMXBMI: Body mass index (kg/m²)
  BMXHT: Height (cm)
  BMXWT: Weight (kg)
  LBDFERSI: Ferritin (µg/L)
  LBDHDD: HDL cholesterol (mg/dL)
  LBDIRNSI: Serum iron (µmol/L)
  LBDLDL: LDL cholesterol (mg/dL)
  LBDLYMNO: Lymphocytes (1000/µL)
  LBDNENO: Neutrophils (1000/µL)
  LBDPCT: Transferrin saturation (%)
  LBDSTBSI: Total bilirubin (µmol/L)
  LBXCRP: C-reactive protein (mg/dL)
  LBXFER: Ferritin (ng/mL)
  LBXGH: HbA1c (%)
  LBXGLU: Fasting glucose (mg/dL)
  LBXHGB: Haemoglobin (g/dL)
  LBXHSCRP: High-sensitivity CRP (mg/L)
  LBXIN: Insulin (µU/mL)
  LBXPLTSI: Platelets (1000/µL)
  LBXSBU: Urea nitrogen (mg/dL)
  LBXSCK: Creatine kinase (U/L)
  LBXSCR: Creatinine (mg/dL)
  LBXSLDSI: Lactate dehydrogenase (U/L)
  LBXSUA: Uric acid (mg/dL)
  LBXTC: Total cholesterol (mg/dL)
  LBXTR: Fasting triglycerides (mg/dL)
  LBXWBCSI: White cells (1000/µL)
  LBXSASSI: AST (U/L)

routine_panel:
  LBXSAL: Albumin (g/dL)
  LBXSGB: Globulin (g/dL)
  LBXSTP: Total protein (g/dL)
  LBXSIR: Iron, routine panel (µg/dL)
  LBXSCA: Calcium (mg/dL)
  LBXSPH: Phosphorus (mg/dL)
  LBXSNASI: Sodium (mmol/L)
  LBXSKSI: Potassium (mmol/L)
  LBXSCLSI: Chloride (mmol/L)
  LBXSC3SI: Bicarbonate (mmol/L)
  LBXSOSSI: Osmolality (mmol/kg)
  LBXSTR: Triglycerides, routine panel (mg/dL)
  LBXSGL: Glucose, routine panel (mg/dL)
  LBXMCVSI: Mean cell volume (fL)
  LBXMCHSI: Mean cell haemoglobin (pg)
  LBXMC: Cell haemoglobin concentration (g/dL)
  LBXRDW: Red cell distribution width (%)
  LBXMPSI: Mean platelet volume (fL)
  LBXRBCSI: Red cells (million/µL)
  LBXMOPCT: Monocytes (%)
  LBXEOPCT: Eosinophils (%)
  BMXWAIST: Waist (cm)
  BMXARMC: Arm circumference (cm)

derived:
  cycle: Survey cycle
  VNEGFR: eGFR (mL/min/1.73 m²)
  homa_ir: HOMA-IR
  nlr: Neutrophil-lymphocyte ratio
  plr: Platelet-lymphocyte ratio
  sii: Systemic immune-inflammation index
  tg_hdl_ratio: Triglyceride-HDL ratio
  tyg_index: Triglyceride-glucose index
