# The recipe of the built-in voice network. docs/training.md explains each step.

VOICE := build/voice
VOICE_MODEL ?= models/voice-cnn.safetensors
# The directory with FireRedVAD's fireredvad_aed.onnx and cmvn.ark.
FIREREDVAD ?= $(DATA)/fireredvad
# Optional: model.safetensors of openai/whisper-base. A teacher fine-tuned from it then writes the labels instead.
WHISPER ?=
VOICE_RECIPE ?= --steps 12800 --windows 18 --emphasise jamendo irmas-vio irmas-cel irmas-sax irmas-gel

.PHONY: voice-model voice-figures

$(VOICE)/prepared: | $(PYTHON_ENV) python-package
	$(PYTHON) -m train.voice.prepare '$(DATA)' $(VOICE)/corpus
	@touch $@

$(VOICE)/teacher-labels.npz: $(VOICE)/prepared | $(COMMAND)
ifeq ($(WHISPER),)
	$(PYTHON) -m train.voice.fireredvad $(VOICE)/corpus/train '$(FIREREDVAD)' $@ --average-with tests/data/voice-cnn-v1.safetensors
else
	$(PYTHON) -m train.voice.teach $(VOICE)/corpus/train '$(WHISPER)' $@
endif

$(VOICE)/trained.pt: $(VOICE)/teacher-labels.npz
	$(PYTHON) -m train.voice.train $(VOICE)/corpus/train $@ --teacher-labels $< $(VOICE_RECIPE)

$(VOICE)/bandwidth.pt: $(VOICE)/trained.pt
	$(PYTHON) -m train.voice.bandwidth $< '$(DATA)/jamendo/train' $@

$(VOICE)/voice-cnn.pt: $(VOICE)/bandwidth.pt
	$(PYTHON) -m train.voice.speech $< $(VOICE)/corpus/train $@

voice-model: $(VOICE)/voice-cnn.pt $(COMMAND)
	$(PYTHON) -m train.voice.export $< '$(VOICE_MODEL)'
	opusdec --quiet --float demo/clip.opus $(VOICE)/clip.wav
	$(PYTHON) -m train.voice.verify $< '$(VOICE_MODEL)' $(VOICE)/clip.wav --save tests/data/voice-cnn-pytorch.csv

voice-figures: $(VOICE)/prepared $(COMMAND)
	$(COMMAND) evaluate --model '$(VOICE_MODEL)' '$(DATA)/jamendo/valid'
	$(COMMAND) evaluate --model '$(VOICE_MODEL)' '$(JAMENDO)/valid'
	$(PYTHON) -m train.voice.robustness '$(VOICE_MODEL)' $(VOICE)/corpus/held-out '$(JAMENDO)/valid' \
		$(if $(SPEECH),--speech '$(SPEECH)')
