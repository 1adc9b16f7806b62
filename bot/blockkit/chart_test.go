package blockkit_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/tools/card"
)

func chartCard(charts, categories int) card.Card {
	chart := card.Chart{Title: strings.Repeat("<!here> ", 10), Series: []card.Series{{Name: strings.Repeat("n", 30)}}}
	for i := range categories {
		chart.Categories = append(chart.Categories, strconv.Itoa(i))
		chart.Series[0].Values = append(chart.Series[0].Values, float64(i)+0.5)
	}
	var c card.Card
	for range charts {
		c.AddChart(chart)
	}
	return c
}

func blockTypes(blocks []slack.Block) []slack.MessageBlockType {
	var types []slack.MessageBlockType
	for _, block := range blocks {
		types = append(types, block.BlockType())
	}
	return types
}

func TestChartsThatSlackCannotDrawAreText(t *testing.T) {
	const chart, text = slack.MBTDataVisualization, slack.MBTRichText
	three := blockkit.Single(chartCard(3, 20))
	tooWide := blockkit.Single(chartCard(1, 21))
	checkMessage(t, three)
	checkMessage(t, tooWide)

	tests := map[string]struct {
		got  []slack.Block
		want []slack.MessageBlockType
	}{
		"three in a message":  {three.Blocks, []slack.MessageBlockType{chart, chart, text}},
		"after a refusal":     {three.WithoutCharts, []slack.MessageBlockType{text, text, text}},
		"too many categories": {tooWide.Blocks, []slack.MessageBlockType{text}},
		"in a modal":          {blockkit.Modal(chartCard(1, 2)).Blocks.BlockSet, []slack.MessageBlockType{text}},
		"with no bar":         {blockkit.Single(chartCard(1, 0)).Blocks, nil},
	}
	for name, test := range tests {
		if got := blockTypes(test.got); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestChartHasEachValueUnderItsCategory(t *testing.T) {
	encoded, err := json.Marshal(blockkit.Single(chartCard(1, 2)).Blocks)
	if err != nil {
		t.Fatal(err)
	}
	const want = `"data":[{"label":"0","value":0.5},{"label":"1","value":1.5}]`
	if !strings.Contains(string(encoded), want) {
		t.Errorf("got %s, want %s in it", encoded, want)
	}
}
