package tasks

// RemoveAfter does nothing on Windows, where a killed process leaves its folder.
func RemoveAfter(string) (release func()) { return func() {} }
