# The first of the two runs that made the bundled breast weights; `breast-refined` is the second.
model:
  format_version: 1
  title: Breast DCE-MRI (tumours)
  version: "1.0"
  task: lesions
  architecture: shifted_unet
  network: {stem_width: 24, convolution_widths: [40], stage_widths: [64, 96], encoder_blocks: 2, decoder_blocks: 1}
  input: {size: 96, spacing_mm: 1.0, thinnest_slice_mm: 2.0}
  postprocessing:
    outline_score: 0.4
    smallest_mm: 5
    least_confidence: 0.7
    least_further_confidence: 0.85
  labels:
    - value: 1
      name: Lesion
      colour: [240, 96, 64]
      snomed: {code: "4147007", meaning: Mass}
      category: {code: "49755003", meaning: Morphologically Altered Structure}
      region: {code: "76752008", meaning: Breast}
  training_data:
    description: >-
      BreastDCEDL (Fridman et al., 2025): crops around the cancers of patients of Duke, I-SPY1 and
      I-SPY2, with machine-made masks derived from boxes, areas and enhancement, not drawn by
      people; and, as tumour-free examples, the slices of Duke's study 153 (Saha et al., 2018)
      that lie 20 mm or more from its tumour.
    terms: CC BY-NC 4.0; not for commercial use.
    slice_mm: [0.8, 4]
  limits:
    - T1-weighted breast MRI before and after contrast; one volume after contrast is weaker.
    - It learnt from known cancers only, so it cannot tell benign from malignant, and finding nothing rules nothing out.
    - Scans without fat suppression were only simulated in training; implants and surgery not at all.
seed: 0
epochs: 16
batch_size: 16
validate_every_nth_patient: 6
average_share: 0.25
optimiser: {name: muon, learning_rate: 0.003, momentum: 0.95, weight_decay: 0.1, warm_up: 0.02, decay_power: 1}
loss: {cross_entropy: 0.5, dice: 0.5}
boxed_studies:
  - {path: Breast_MRI_153, box_mm: [-105.6, -118.8, -50.5, -79.8, -92.3, -31.8], margin_mm: 20}
augmentation:
  zoom: 0.3
  stretch: 0.12
  shift_mm: 36
  elastic_mm: 4
  motion: 1
  gain: 0.7
  enhancement: 0.5
  shading: 0.35
  blur: 1
  noise: 0.2
  late_phase_share: 0.25
  post_only_share: 0.25
  bright_fat_share: 0.1
  blended_share: 0.2
  tumour_free_share: 0.22
  host_boost: 0.8
