import { reportFindings } from './findings-view';
import { addCommand, type CliCommand, type CommonOptions } from './options';

export function addDoctorCommand(program: CliCommand): void {
  addCommand(
    program,
    'doctor',
    'check the identity, key directory, resolver, HTTPS, file limit, disk space and database',
  )
    .networkOptions()
    .appAction(async ({ doctor }, options: CommonOptions) => reportFindings(await doctor(), options));
}
