package route

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/gob"
	"io"
)

// A model is all that is learnt from the examples.
type model struct {
	// Digest identifies the examples.
	Digest     []byte
	Vocabulary vocabulary
	Classifier classifier
	Short      shortExamples
}

// stored is the model of the product's own examples, so that no command has to train it.
// `go test ./agent/route -update` writes it.
//
//go:embed model.gob
var stored []byte

// loadModel returns the stored model, or trains one if the examples have changed since it was written.
func loadModel(intents []intent) *model {
	var m model
	err := gob.NewDecoder(bytes.NewReader(stored)).Decode(&m)
	if err == nil && bytes.Equal(m.Digest, digestOf(intents)) {
		return &m
	}
	return trainModel(intents)
}

func digestOf(intents []intent) []byte {
	digest := sha256.New()
	_, _ = io.WriteString(digest, paddingWords) // a write to a hash cannot fail
	for _, in := range intents {
		_, _ = io.WriteString(digest, in.label+"\x00"+in.Examples+"\x00")
	}
	return digest.Sum(nil)
}

func trainModel(intents []intent) *model {
	m := &model{Digest: digestOf(intents), Vocabulary: newVocabulary(intents)}
	samples, answers := samplesOf(intents, &m.Vocabulary)
	m.Classifier = train(len(intents), samples, answers)
	m.Short = newShortExamples(intents, &m.Vocabulary)
	return m
}

// samplesOf returns the features of every example, and the index of each one's intent. It completes the vocabulary.
func samplesOf(intents []intent, v *vocabulary) (samples []sample, answers []int) {
	filler := newFiller(v)
	for i, in := range intents {
		questions := filler.questions(in.Examples)
		v.learnUsual(in, questions)
		for _, q := range questions {
			samples = append(samples, v.features(q))
			answers = append(answers, i)
		}
	}
	return samples, answers
}
