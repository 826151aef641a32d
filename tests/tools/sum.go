// sum.c in Go, many times over and from changing threads, while the collector runs.
package main

// #cgo pkg-config: mpi
// #include <mpi.h>
//
// static int rank(void) { int own; MPI_Comm_rank(MPI_COMM_WORLD, &own); return own; }
// static void add(int *numbers, int count) {
//     MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
// }
import "C"

import (
	"fmt"
	"runtime"
)

func sumOfRanks(count int, result chan<- C.int) {
	numbers := make([]C.int, count)
	numbers[count-1] = C.rank()
	go runtime.GC()
	C.add(&numbers[0], C.int(count))
	result <- numbers[count-1]
}

func main() {
	var provided, total C.int
	result := make(chan C.int)

	runtime.LockOSThread()
	C.MPI_Init_thread(nil, nil, C.MPI_THREAD_MULTIPLE, &provided)
	for round := 0; round < 50; round++ {
		go sumOfRanks(1+round*4000, result)
		total += <-result
	}

	if C.rank() == 0 {
		fmt.Println("sum", total/50)
	}
	C.MPI_Finalize()
}
