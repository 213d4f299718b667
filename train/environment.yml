# The environment that trains, evaluates and compares. `make build/python` creates it.
name: voxlime
channels:
  - conda-forge
dependencies:
  - python=3.13.16
  - librosa=1.0.0
  - matplotlib-base=3.11.2
  - numpy=2.5.4
  - pip=26.2.1
  - pysoundfile=0.14.0
  - pytorch-cpu=2.14.1
  - safetensors=0.7.0
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - soxr-python=1.1.0
  - pip:
      - captum==0.9.0
      - essentia==2.1b6.dev1389
      - kaldi-native-fbank==1.24.0
      - kaldiio==2.18.2
      - lime==0.2.0.1
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - pytest==9.2.0
      - pyyaml==6.0.5
      - xgboost-cpu==3.4.1
