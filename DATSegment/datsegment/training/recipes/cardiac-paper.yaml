# The published DATUnet with its own recipe (section 4.4), on ACDC. It needs a GPU.
model:
  format_version: 1
  title: Cardiac MRI (short-axis cine), the paper's network
  version: "1.0"
  task: cine
  architecture: datunet
  network: {preset: paper}
  input:
    size: 224
    spacing_mm: 1.75
    context_mm: [0]
    intensity_percentiles: [0.5, 99.7]
  postprocessing: {mirrored_pass: false, largest_component: false}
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
epochs: 400
batch_size: 8
validate_every_nth_patient: 5
optimiser: {name: sgd, learning_rate: 0.05, momentum: 0.9, weight_decay: 0.0001, warm_up: 0, decay_power: 0.9}
loss: {cross_entropy: 0.4, dice: 0.6}
augmentation: {mirror: true, rotation_degrees: 180}
