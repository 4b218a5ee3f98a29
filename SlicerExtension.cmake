# What the Extensions Manager shows. Whoever publishes the repository gives its address.
set(DATSegment_HOMEPAGE "https://example.org/DATSegment" CACHE STRING "The published repository")

set(EXTENSION_HOMEPAGE "${DATSegment_HOMEPAGE}")
set(EXTENSION_CATEGORY "Segmentation")
set(EXTENSION_CONTRIBUTORS "DATSegment contributors")
set(EXTENSION_DESCRIPTION
  "Segments abdominal CT, cardiac cine MRI and breast DCE-MRI in seconds, without a GPU. Correct, measure, export and retrain in one panel.")
set(EXTENSION_ICONURL "${DATSegment_HOMEPAGE}/raw/main/DATSegment/Resources/Icons/DATSegment.png")
set(EXTENSION_SCREENSHOTURLS "${DATSegment_HOMEPAGE}/raw/main/Resources/panel.png")
set(EXTENSION_DEPENDS "NA")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_LIST_DIR}/LICENSE")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_LIST_DIR}/README.md")
