package main

func Example() {
	main()
	// Output:
	// mass 1 is at [1 7.5] with velocity [2 -5]
	// mass 3 is at [4.5 9.5] with velocity [-1 -1]
	// momentum [-1 -8]
}
