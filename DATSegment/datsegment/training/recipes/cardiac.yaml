# Made the bundled cardiac weights, from the 100 training patients of ACDC.
model:
  format_version: 1
  title: Cardiac MRI (short-axis cine)
  version: "1.0"
  task: cine
  architecture: datunet
  network: {preset: compact}
  input:
    size: 128
    spacing_mm: 1.4
    context_mm: [-8, 0, 8]
    intensity_percentiles: [0.5, 99.7]
    search: {spacing_mm: 3.2, leftmost: 1}
  postprocessing: {mirrored_pass: true, largest_component: true}
  labels:
    - value: 1
      name: Right ventricle
      colour: [86, 148, 232]
      snomed: {code: "53085002", meaning: Right ventricle}
    - value: 2
      name: Myocardium
      colour: [98, 194, 110]
      snomed: {code: "49848007", meaning: Myocardium of left ventricle}
    - value: 3
      name: Left ventricle
      colour: [232, 84, 76]
      snomed: {code: "87878005", meaning: Left ventricle}
  training_data:
    description: >-
      ACDC (Bernard et al., IEEE TMI 37(11), 2018): end-diastole and end-systole of 80 patients
      of one hospital, at 1.5 and 3 T, with the challenge's expert labels.
    terms: CC BY-NC-SA 4.0, so not for commercial use.
    slice_mm: [5, 10]
  limits:
    - Short-axis bright-blood cine only; not long-axis views, late enhancement or maps.
    - Trained on adults, healthy or with infarction, dilated or hypertrophic cardiomyopathy, or an abnormal right ventricle.
    - Papillary muscles count as cavity. The basal slice is the least sure.
seed: 0
epochs: 107
batch_size: 16
validate_every_nth_patient: 5
search_share: 0.12
change_weight: 6
average_share: 0.3
optimiser: {name: muon, learning_rate: 0.003, momentum: 0.95, weight_decay: 0.1, warm_up: 0.02, decay_power: 1}
loss: {cross_entropy: 0.4, dice: 0.6}
augmentation:
  mirror: true
  rotation_degrees: 25
  any_rotation_share: 0.08
  zoom: 0.2
  stretch: 0.08
  shift: 0.05
  elastic: 0.025
  gamma: 0.45
  gain: 0.3
  shading: 0.35
  blur: 0.9
  noise: 0.05
  lone_slice_share: 0.08
