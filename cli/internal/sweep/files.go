package sweep

import "fmt"

// storeFiles gives the sweep its own copy of each file that its runs start from, unless it has
// one, and has the runs read those. So a late run starts from the same map, model or checkpoint
// as the first, whatever has become of the original.
func (s *Sweep) storeFiles() {
	for i := range s.Plan.Combinations {
		config := &s.Plan.Combinations[i].config
		local, err := s.dir.ShareFiles(config)
		config.Local = local
		if err != nil && s.Warning == "" {
			s.Warning = fmt.Sprintf("%v; leave that file as it is until every run has begun", err)
		}
	}
}
