package api

import "sync"

// Topics tells open apps which resources to fetch again. The zero value is ready.
type Topics struct {
	mu        sync.Mutex
	listeners map[*func(string)]struct{}
}

// Changed announces that a resource, such as "machine", has changed. It never blocks.
func (t *Topics) Changed(topic string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for listener := range t.listeners {
		(*listener)(topic)
	}
}

// Of returns a function that announces one topic.
func (t *Topics) Of(topic string) func() { return func() { t.Changed(topic) } }

func (t *Topics) listen(listener func(string)) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.listeners == nil {
		t.listeners = map[*func(string)]struct{}{}
	}
	t.listeners[&listener] = struct{}{}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.listeners, &listener)
	}
}
