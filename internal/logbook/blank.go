package logbook

import "time"

// Blank returns a log that holds nothing and stores nothing.
func Blank() *Book {
	return &Book{opts: Options{NoLog: true, NoCache: true}, maxBytes: MaxBytes, now: time.Now, err: errEmpty}
}
