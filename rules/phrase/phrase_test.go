package phrase_test

import (
	"strings"
	"testing"

	"prodsec/rules/phrase"
)

var signs = phrase.NewSet("machine learning", "REST API", "LLM", "trust boundary")

func TestStance(t *testing.T) {
	for want, texts := range map[phrase.Stance][]string{
		phrase.Stated: {
			"We use machine learning to rank results.",
			"Ranking is done by Machine-Learning.",
			"It ranks them with machine\nlearning.",
			"It ranks them with ma-\nchine learning.",
			"Two LLMs write the summary.",
			"There are three trust boundaries.",
			"It has no mobile app, but it exposes a REST API.",
			"We do not store cards. We use machine learning.",
			"We store no cards and we use machine learning.",
			"The REST API does not log requests.",
			"It uses not only rules but also machine learning.",
			"It uses machine learning and does not keep the input.",
			"## Non-goals\n\nSpeed.\n\n## Design\n\nAn LLM writes the summary.",
			"We do not use:\n- cookies\n\nAn LLM writes the summary.",
			"Machine learning: yes",
			"Mobile app: no\nMachine learning: yes",
		},
		phrase.Doubted: {
			"We may add machine learning.",
			"In the future, an LLM will write the summary.",
			"We considered machine learning.",
			"Does it use machine learning? No.",
			"Unlike products with an LLM, it follows rules.",
			"It runs any job, such as machine learning.",
			"## Alternatives\n\n### Ranking\n\nAn LLM writes the summary.",
			"4 Future work\n4.1 Ranking\nAn LLM writes the summary.",
			"- [ ] Uses machine learning",
		},
		phrase.Denied: {
			"We do not use machine learning.",
			"We don’t use AI, statistics or machine learning.",
			"We do not use\nMachine Learning.",
			"Machine learning is not used.",
			"The REST API is no longer offered.",
			"No machine learning is involved.",
			"It uses rules instead of an LLM.",
			"It works without an LLM.",
			"It is a non-LLM ranker.",
			"Machine learning: none",
			"| Machine learning | N/A |",
			"Machine learning is out of scope.",
			"We tried machine learning, but decided against it.",
			"We do not use:\n\n- cookies\n- machine learning",
			"## Non-goals\n\n- Machine learning",
			"Out of scope\nAn LLM that writes the summary.",
		},
	} {
		for _, text := range texts {
			matches := phrase.Read(text).Find(signs)
			if len(matches) != 1 || matches[0].Stance != want {
				t.Errorf("%q: got %+v, want one match with stance %d", text, matches, want)
			}
		}
	}
}

func TestNoMatch(t *testing.T) {
	for _, text := range []string{
		"The fulfillment of orders.",
		"An llm in lower case.",
		"Stop the machine. Learning comes later.",
		"Stop the machine, learning as you go.",
		"See https://example.com/machine-learning for more.",
		"<!-- Describe any\nmachine learning. -->",
	} {
		if matches := phrase.Read(text).Find(signs); len(matches) > 0 {
			t.Errorf("%q: got %+v", text, matches)
		}
	}
}

func TestLocate(t *testing.T) {
	text := phrase.Read("Intro.\n\nA model\nranks the results. Nothing else does.")
	if m, ok := text.Locate("a model ranks the results"); !ok || m.Quote != "A model\nranks the results." {
		t.Errorf("got %+v, %t", m, ok)
	}
	if m, ok := text.Locate("a model ranks all results"); ok {
		t.Errorf("found what is not there: %+v", m)
	}
}

func FuzzQuoteIsInText(f *testing.F) {
	f.Add("# LLM\n\n- We use an LLM: <!-- x")
	f.Add(strings.Repeat("é word ", 900) + "machine learning" + strings.Repeat(" é", 900))
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range phrase.Read(text).Find(signs) {
			found := text[m.Start:m.End]
			if !strings.Contains(text, m.Quote) || !strings.Contains(m.Quote, found) {
				t.Errorf("quoted %q for %q", m.Quote, found)
			}
			if len(m.Quote) > max(phrase.MaxQuote, len(found)) {
				t.Errorf("the quotation has %d bytes", len(m.Quote))
			}
		}
	})
}
