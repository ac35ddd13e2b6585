package bpmn

// feelSymbols are the operators and keywords that are understood. FEEL has no
// side effects, and a function sees only its arguments, so any function is too.
var feelSymbols = wordsOf(`( ) [ ] { } . .. , : + - * / = != < <= > >= @
	true false null and or not if then else for in return some every satisfies between instance of`)

// binding is the variable of a for, some or every.
type binding struct {
	name  string
	depth int // of the brackets around it
}

// feelScope follows which names are an expression's own. It lets a binding
// end too early rather than too late, since that only adds a read.
type feelScope struct {
	depth int
	// announced are bindings whose return or satisfies is yet to come.
	announced, active []binding
	bound             map[string]int
}

func (x *expression) feelUsage() usage {
	u := usage{readsMore: x.blurred}
	scope := feelScope{bound: map[string]int{}}
	for i, t := range x.tokens {
		switch {
		case t.kind == symbol:
			isName := t.text == "instance" && !x.is(i+1, "of") // a variable that is taken for a keyword
			isName = isName || (t.text == "of" && !x.is(i-1, "instance") && x.at(i-1).kind != word)
			u.readsMore = u.readsMore || !feelSymbols[t.text] || isName
			scope.pass(t.text)
		case t.kind != word, x.is(i-1, "."), x.is(i+1, "("):
		case x.is(i-1, "for", "some", "every"):
			scope.announced = append(scope.announced, binding{t.text, scope.depth})
		case x.is(i+1, ":") && x.is(i-1, "{", ",", "("): // a key, or the name of a parameter
		case scope.bound[t.text] == 0:
			u.reads = append(u.reads, t.text)
		}
	}
	return u
}

func (s *feelScope) pass(symbol string) {
	switch symbol {
	case "(", "[", "{":
		s.depth++
	case ")", "]", "}":
		s.endBindings()
		s.depth--
	case ",", "then", "else":
		s.endBindings()
	case "..": // a range may end in "[", after which the depth would be too great
		s.depth = 0
		s.announced = nil
		s.active = nil
		s.bound = map[string]int{}
	case "return", "satisfies":
		s.endBindings()
		if last := len(s.announced) - 1; last >= 0 && s.announced[last].depth == s.depth {
			s.active = append(s.active, s.announced[last])
			s.bound[s.announced[last].name]++
			s.announced = s.announced[:last]
		}
	}
}

// endBindings ends those that were made inside the present brackets.
func (s *feelScope) endBindings() {
	for last := len(s.active) - 1; last >= 0 && s.active[last].depth >= s.depth; last-- {
		s.bound[s.active[last].name]--
		s.active = s.active[:last]
	}
}
