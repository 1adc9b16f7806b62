package card

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A Chart is a bar chart. Each category has one bar of each series.
type Chart struct {
	Title      string   `json:"title"`
	Categories []string `json:"categories"`
	Series     []Series `json:"series"`
}

// A Series has a value for each category of its chart. None is negative.
type Series struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// AddChart appends a section that is a chart, unless it would have no bar.
func (c *Card) AddChart(chart Chart) {
	if chart.Max() > 0 {
		c.Sections = append(c.Sections, Section{Chart: &chart})
	}
}

// Max returns the value of the longest bar.
func (c Chart) Max() float64 {
	longest := 0.0
	for _, series := range c.Series {
		longest = slices.Max(append([]float64{longest}, series.Values...))
	}
	return longest
}

// Rows draws the bars as text, one to a row, for a fixed-width font.
func (c Chart) Rows() []string {
	const fullBar = 20
	shades := []string{"█", "▒"}

	labelWidth := 0
	for _, category := range c.Categories {
		labelWidth = max(labelWidth, utf8.RuneCountInString(category))
	}
	longest := max(c.Max(), math.SmallestNonzeroFloat64)

	var rows []string
	for i, label := range c.Categories {
		for j, series := range c.Series {
			value := series.Values[i]
			bar := strings.Repeat(shades[j%len(shades)], int(math.Ceil(fullBar*value/longest)))
			row := fmt.Sprintf("%-*s  %-*s  %s: %s", labelWidth, label, fullBar, bar, series.Name, Decimal(value))
			rows = append(rows, row)
			label = ""
		}
	}
	return rows
}

// Decimal writes a number with commas, and with a tenth if it has one, as in "1,200" or "4.5".
func Decimal(value float64) string { return humanize.Commaf(math.Round(10*value) / 10) }
