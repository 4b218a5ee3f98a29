format_version: 1
title: Abdominal CT (eight organs)
version: '1.1'
task: organs
architecture: datunet
network:
  stem_widths: [32, 48]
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
  size: 192
  spacing_mm: 1.75
  rows: 128
  widest_spacing_mm: 2.1
  thinnest_slice_mm: 2.4
  context: [-5, -2, -1, 0, 1, 2, 5]
  reach: 1
  hounsfield_range: [-125.0, 275.0]
postprocessing:
  region_mm: 400.0
  beyond_region: [Aorta]
  winding: [Aorta, Pancreas, Stomach]
  usual_ml:
    Gallbladder: [1.5, 150.0]
    Left kidney: [60.0, 400.0]
    Right kidney: [60.0, 400.0]
    Liver: [700.0, 3500.0]
    Pancreas: [20.0, 200.0]
    Spleen: [50.0, 1000.0]
    Stomach: [80.0, 2000.0]
labels:
- value: 1
  name: Aorta
  colour: [224, 72, 64]
  snomed: {code: '15825003', meaning: Aorta}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 2
  name: Gallbladder
  colour: [96, 186, 96]
  snomed: {code: '28231008', meaning: Gallbladder}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 3
  name: Left kidney
  colour: [72, 144, 232]
  snomed: {code: '64033007', meaning: Kidney}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: left
  region: null
- value: 4
  name: Right kidney
  colour: [80, 204, 212]
  snomed: {code: '64033007', meaning: Kidney}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: right
  region: null
- value: 5
  name: Liver
  colour: [204, 128, 88]
  snomed: {code: '10200004', meaning: Liver}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 6
  name: Pancreas
  colour: [244, 208, 72]
  snomed: {code: '15776009', meaning: Pancreas}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 7
  name: Spleen
  colour: [160, 108, 208]
  snomed: {code: '78961009', meaning: Spleen}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
- value: 8
  name: Stomach
  colour: [236, 144, 188]
  snomed: {code: '69695003', meaning: Stomach}
  category: {code: '123037004', meaning: Anatomical Structure}
  side: null
  region: null
training_data:
  description: 'Synapse (Landman et al., MICCAI Multi-Atlas Labeling Beyond the Cranial
    Vault, 2015): portal-venous CT of 18 patients of one hospital, with the challenge''s
    labels.'
  terms: For research only.
  slice_mm: [2.5, 5.0]
limits: ['CT of adults, in Hounsfield units, with the patient''s orientation in the
    header.', 'Phases other than portal-venous, and moved or missing organs, were
    only simulated in training.', 'Tumours and cysts are not labelled apart. The pancreas,
    gallbladder and stomach are the least sure.']
accuracy:
  method: Validation split, 4 scans of 4 patients, in 3D on their own grids, with
    the weights from before those patients joined the training
  dice_percent: {Aorta: 92.03, Gallbladder: 78.65, Left kidney: 93.67, Right kidney: 93.77,
    Liver: 96.49, Pancreas: 74.49, Spleen: 85.73, Stomach: 85.89, Mean: 87.59}
  hd95_mm: {Aorta: 3.77, Gallbladder: 5.93, Left kidney: 3.72, Right kidney: 2.95,
    Liver: 5.51, Pancreas: 9.7, Spleen: 12.87, Stomach: 17.22, Mean: 7.71}
crc32: {weights.safetensors: 3117912210, graph.onnx: 2786420136}
