package main

func Example() {
	main()
	// Output:
	// buffers of 4096 and 4096 bytes, the same memory: true
	// int32 10 and int64 10
	// Go sorts [0 5 2 7 4 1 6 3]
	// the device squares that to [0 1 4 9 16 25 36 49]
}
