package route

import (
	"bytes"
	"encoding/gob"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"prodsec/tools/toolstest"
)

// The stored model must be what the examples and the code of today would give.
func TestStoredModelIsCurrent(t *testing.T) {
	intents := New(toolstest.Empty(t).Gate.Definitions()).intents
	if flag.Lookup("update").Value.String() == "true" {
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(trainModel(intents)); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile("model.gob", encoded.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}

	const fix = "run: go test ./agent/route -run StoredModel -update"
	var m model
	if err := gob.NewDecoder(bytes.NewReader(stored)).Decode(&m); err != nil {
		t.Fatalf("%v; %s", err, fix)
	}
	if !bytes.Equal(m.Digest, digestOf(intents)) {
		t.Fatalf("the examples have changed; %s", fix)
	}

	vocabulary := newVocabulary(intents)
	samples, _ := samplesOf(intents, &vocabulary)
	var now classifier
	now.selectFeatures(samples)
	if !slices.Equal(now.Features, m.Classifier.Features) || !reflect.DeepEqual(vocabulary, m.Vocabulary) {
		t.Fatalf("the examples are now read differently; %s", fix)
	}
}
