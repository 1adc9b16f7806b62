package blockkit

import (
	"strings"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// Slack's limits for charts. We put none in a modal or a Home tab.
const (
	maxCharts     = 2
	maxChartTitle = 50
	maxChartLabel = 20
)

// chartBlock draws a chart for Slack to render, and also as text, for where Slack cannot.
func chartBlock(chart card.Chart) block {
	text := card.Clip(chart.Title+"\n"+strings.Join(chart.Rows(), "\n"), maxText)
	preformatted := &slack.RichTextPreformatted{
		Type:     slack.RTEPreformatted,
		Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(text, nil)},
	}
	drawn := block{Block: slack.NewRichTextBlock("", preformatted), size: len(text)}

	native := barChart(chart)
	if err := native.Validate(); err == nil { // otherwise it is too large for Slack, and stays text
		drawn.chart = native
	}
	return drawn
}

// barChart needs no escaping, because Slack never parses a chart's labels.
func barChart(chart card.Chart) *slack.DataVisualizationBlock {
	var categories []string
	for _, category := range chart.Categories {
		categories = append(categories, card.Clip(category, maxChartLabel))
	}

	var all []slack.DataVisualizationDataSeries
	for _, series := range chart.Series {
		var points []slack.DataVisualizationDataPoint
		for i, category := range categories {
			points = append(points, slack.NewDataVisualizationDataPoint(category, series.Values[i]))
		}
		all = append(all, slack.NewDataVisualizationDataSeries(card.Clip(series.Name, maxChartLabel), points...))
	}

	bars := slack.NewDataVisualizationBarChart(slack.NewDataVisualizationAxisConfig(categories...), all...)
	return slack.NewDataVisualizationBlock(card.Clip(chart.Title, maxChartTitle), bars)
}

// withCharts puts Slack's own charts in place of their text, as far as one message can have them.
// It returns nil if there is no chart.
func withCharts(blocks []block) []slack.Block {
	out := slackBlocks(blocks)
	charts := 0
	for i, b := range blocks {
		if b.chart != nil && charts < maxCharts {
			out[i] = b.chart
			charts++
		}
	}
	if charts == 0 {
		return nil
	}
	return out
}
