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
  - caption: Reference
    chapters:
      - file: reference/commands
      - file: reference/files
      - file: reference/departures
      - file: reference/api
      - file: reference/speed
      - file: reference/bibliography
