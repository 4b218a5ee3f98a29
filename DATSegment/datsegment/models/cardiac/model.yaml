format_version: 1
title: Cardiac MRI (short-axis cine)
version: '1.0'
task: cine
architecture: datunet
network:
  stem_widths: [24, 48]
  stem_blocks: [1, 2]
  stage_widths: [64, 96, 128]
  encoder_blocks: 2
  decoder_blocks: 1
  ffn_ratio: 2
  memory_size: 32
  cct_layers: 1
  cct_heads: 4
  ctrans: true
  external_attention: true
  fusion: sequential
input:
  size: 128
  spacing_mm: 1.4
  context_mm: [-8.0, 0.0, 8.0]
  intensity_percentiles: [0.5, 99.7]
  search: {spacing_mm: 3.2, leftmost: 1}
postprocessing: {mirrored_pass: true, largest_component: true}
labels:
- value: 1
  name: Right ventricle
  colour: [86, 148, 232]
  snomed: {code: '53085002', meaning: Right ventricle}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 2
  name: Myocardium
  colour: [98, 194, 110]
  snomed: {code: '49848007', meaning: Myocardium of left ventricle}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 3
  name: Left ventricle
  colour: [232, 84, 76]
  snomed: {code: '87878005', meaning: Left ventricle}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
training_data:
  description: 'ACDC (Bernard et al., IEEE TMI 37(11), 2018): end-diastole and end-systole
    of 80 patients of one hospital, at 1.5 and 3 T, with the challenge''s expert labels.'
  terms: CC BY-NC-SA 4.0, so not for commercial use.
  slice_mm: [5.0, 10.0]
limits: ['Short-axis bright-blood cine only; not long-axis views, late enhancement
    or maps.', 'Trained on adults, healthy or with infarction, dilated or hypertrophic
    cardiomyopathy, or an abnormal right ventricle.', Papillary muscles count as cavity.
    The basal slice is the least sure.]
accuracy:
  method: Validation split, 40 scans of 20 patients, in 3D on their own grids
  dice_percent: {Right ventricle: 91.87, Myocardium: 90.6, Left ventricle: 95.39,
    Mean: 92.62}
  hd95_mm: {Right ventricle: 3.21, Myocardium: 2.18, Left ventricle: 2.26, Mean: 2.55}
crc32: {weights.safetensors: 2556946624, graph.onnx: 2828297307}
