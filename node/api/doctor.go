package api

// DoctorServices are what its routes call.
type DoctorServices struct{}

func (r routes) doctor(DoctorServices, *Topics) {}
