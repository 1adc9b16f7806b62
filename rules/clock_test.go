package rules

import (
	"testing"
	"time"
)

func TestWorkingDays(t *testing.T) {
	cases := []struct {
		name, zone, from string
		days             int
		want             string
	}{
		{"Monday", "UTC", "2027-01-04T08:00:00Z", 3, "2027-01-08T00:00:00Z"},
		{"over a weekend", "UTC", "2027-01-07T23:59:00Z", 3, "2027-01-13T00:00:00Z"},
		{"from a Saturday", "UTC", "2027-01-09T12:00:00Z", 1, "2027-01-12T00:00:00Z"},
		{"to a Friday", "UTC", "2027-01-07T12:00:00Z", 1, "2027-01-09T00:00:00Z"},
		{"already Friday there", "Pacific/Auckland", "2027-01-07T12:00:00Z", 1, "2027-01-12T00:00:00+13:00"},
		{"still Thursday there", "America/Los_Angeles", "2027-01-08T02:00:00Z", 1, "2027-01-09T00:00:00-08:00"},
		{"into summer time", "Europe/Berlin", "2027-03-26T12:00:00Z", 1, "2027-03-30T00:00:00+02:00"},
		{"where midnight is skipped", "Africa/Cairo", "2024-04-24T12:00:00Z", 1, "2024-04-26T01:00:00+03:00"},
	}
	for _, c := range cases {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		from, err := time.Parse(time.RFC3339, c.from)
		if err != nil {
			t.Fatal(err)
		}
		if got := AddWorkingDays(from, c.days, zone).In(zone).Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWorkingDaysEnded(t *testing.T) {
	friday := time.Date(2027, 1, 8, 15, 0, 0, 0, time.UTC)
	for hours, want := range map[int]int{0: 0, 8: 0, 9: 1, 80: 1, 81: 2, 7 * 24: 5} {
		if got := WorkingDaysEnded(friday, friday.Add(time.Duration(hours)*time.Hour), time.UTC); got != want {
			t.Errorf("after %d hours: got %d, want %d", hours, got, want)
		}
	}
}
