package attached_test

import (
	"testing"

	"prodsec/cmd/bot/clitest"
)

func TestMain(m *testing.M) { clitest.RunTests(m) }
