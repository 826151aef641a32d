/* An operation finishes while the rank at its other end is outside MPI, waiting for a signal that
 * only comes afterwards.
 * ranks: 2
 * settings: engine.credit=0
 */
#include "absent.h"

int main(void)
{
    start_absence_test();
    finish_with_absent_peers();
    return MPI_Finalize();
}
