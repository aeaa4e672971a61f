import * as electron from 'electron';
import { launch } from './shell/launch';

launch(electron);
