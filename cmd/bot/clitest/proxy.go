package clitest

import "prodsec/store/storetest"

// BehindProxy has later commands reach the database through a proxy that counts round trips. What the test itself
// asks of [Harness.DB] is not counted. On SQLite it skips the test.
func (h *Harness) BehindProxy() *storetest.Proxy {
	h.TB.Helper()
	proxy := storetest.NewProxy(h.TB, h.DBAddress())
	h.DB()
	h.Env["PRODSEC_DB"] = proxy.Address
	return proxy
}
