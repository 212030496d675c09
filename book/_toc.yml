format: jb-book
root: index
parts:
  - caption: Start
    chapters:
      - file: shapes
  - caption: 3V-DepthPano
    chapters:
      - file: panoramas
      - file: depthpano
      - file: retrieval
  - caption: CNN-SVM
    chapters:
      - file: clouds
      - file: cnn_svm
  - caption: Results
    chapters:
      - file: results
      - file: questions
  - caption: Beyond the papers
    chapters:
      - file: compact
      - file: own_shapes
  - caption: Reference
    chapters:
      - file: reference/commands
      - file: reference/files
      - file: reference/models
      - file: reference/departures
      - file: reference/api
      - file: reference/speed
      - file: reference/bibliography
