package toolstest

import "prodsec/store/storetest"

// BehindProxy opens the fixture's database again, through a proxy that counts round trips. The new connections have
// prepared nothing. It replaces the gate, as [Fixture.Configure] does. On SQLite it skips the test.
func (f *Fixture) BehindProxy() *storetest.Proxy {
	f.tb.Helper()
	proxy := storetest.NewProxy(f.tb, f.address)
	f.open(proxy.Address)
	f.Configure(f.Settings)
	return proxy
}
