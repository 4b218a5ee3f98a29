# The first of the two runs that made the bundled abdomen weights; `abdomen-all` is the second.
model:
  format_version: 1
  title: Abdominal CT (eight organs)
  version: "1.1"
  task: organs
  architecture: datunet
  network: {preset: compact, stem_widths: [32, 48]}
  input:
    size: 192
    rows: 128
    spacing_mm: 1.75
    widest_spacing_mm: 2.1
    thinnest_slice_mm: 2.4
    context: [-5, -2, -1, 0, 1, 2, 5]
    reach: 1
    hounsfield_range: [-125, 275]
  postprocessing:
    region_mm: 400
    beyond_region: [Aorta]
    winding: [Aorta, Pancreas, Stomach]
    usual_ml:
      Gallbladder: [1.5, 150]
      Left kidney: [60, 400]
      Right kidney: [60, 400]
      Liver: [700, 3500]
      Pancreas: [20, 200]
      Spleen: [50, 1000]
      Stomach: [80, 2000]
  labels:
    - value: 1
      name: Aorta
      colour: [224, 72, 64]
      snomed: {code: "15825003", meaning: Aorta}
    - value: 2
      name: Gallbladder
      colour: [96, 186, 96]
      snomed: {code: "28231008", meaning: Gallbladder}
    - value: 3
      name: Left kidney
      colour: [72, 144, 232]
      snomed: {code: "64033007", meaning: Kidney}
      side: left
    - value: 4
      name: Right kidney
      colour: [80, 204, 212]
      snomed: {code: "64033007", meaning: Kidney}
      side: right
    - value: 5
      name: Liver
      colour: [204, 128, 88]
      snomed: {code: "10200004", meaning: Liver}
    - value: 6
      name: Pancreas
      colour: [244, 208, 72]
      snomed: {code: "15776009", meaning: Pancreas}
    - value: 7
      name: Spleen
      colour: [160, 108, 208]
      snomed: {code: "78961009", meaning: Spleen}
    - value: 8
      name: Stomach
      colour: [236, 144, 188]
      snomed: {code: "69695003", meaning: Stomach}
  training_data:
    description: >-
      Synapse (Landman et al., MICCAI Multi-Atlas Labeling Beyond the Cranial Vault, 2015):
      portal-venous CT of 18 patients of one hospital, with the challenge's labels.
    terms: For research only.
    slice_mm: [2.5, 5]
  limits:
    - CT of adults, in Hounsfield units, with the patient's orientation in the header.
    - Phases other than portal-venous, and moved or missing organs, were only simulated in training.
    - Tumours and cysts are not labelled apart. The pancreas, gallbladder and stomach are the least sure.
seed: 0
epochs: 75
batch_size: 12
validate_every_nth_patient: 5
validation_patients: [case0006, case0021, case0027, case0037]
anywhere_share: 0.25
average_share: 0.25
optimiser: {name: muon, learning_rate: 0.003, momentum: 0.95, weight_decay: 0.1, warm_up: 0.02, decay_power: 1}
loss: {cross_entropy: 0.5, dice: 0.5}
augmentation:
  rotation_degrees: 30
  tilt_degrees: 12
  oblique_share: 0.6
  slice_mm: [2.2, 7]
  zoom: 0.22
  stretch: 0.1
  shift_mm: 25
  elastic_mm: 11
  scan_end_share: 0.1
  narrow_field_share: 0.08
  plain_share: 0.18
  enhancement: 0.6
  organ_hu:
    Aorta: [-30, 200]
    Gallbladder: [-15, 25]
    Left kidney: [-35, 70]
    Right kidney: [-35, 70]
    Liver: [-40, 35]
    Pancreas: [-20, 35]
    Spleen: [-25, 50]
    Stomach: [-25, 60]
  blur: 1
  noise_hu: 22
  drift_hu: 15
  other_body_part_share: 0.025
  bowel_share: 0.42
  hollow: [Stomach]
  moved_organ_share: 0.25
  moves:
    Gallbladder: {drop_mm: 20, turn_degrees: 40, growth: 0.35}
    Left kidney: {drop_mm: 100, turn_degrees: 100, growth: 0.15}
    Right kidney: {drop_mm: 100, turn_degrees: 100, growth: 0.15}
    Spleen: {drop_mm: 40, turn_degrees: 20, growth: 0.5}
