import { reportFindings } from './findings-view';
import { addCommand, type CliCommand, type CommonOptions } from './options';

export function addDoctorCommand(program: CliCommand): void {
  addCommand(
    program,
    'doctor',
    'check that this computer is ready for a crawl: identity, key directory, DNS, HTTPS, open-file limit, disk and database',
  )
    .networkOptions()
    .appAction(async ({ doctor }, options: CommonOptions) => reportFindings(await doctor(), options));
}
