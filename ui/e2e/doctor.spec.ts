import { chmodSync } from 'node:fs'
import { checkScreen, expect, test } from './harness/index.ts'

test('the doctor shows a failure with its remedy, and sees it go', async ({ page, model, startPerch }) => {
  const perch = await startPerch({ env: model.env })
  const finding = (subject: string) => page.getByRole('article', { name: subject, exact: true })
  chmodSync(perch.data, 0o755)
  await perch.open(page, '/app/m/local/doctor')

  await expect(finding('Disk').getByRole('img', { name: 'Failed' })).toBeVisible()
  await expect(finding('Disk')).toContainText('chmod 700')
  await expect(page.getByRole('article').first()).toHaveAccessibleName('Disk')
  await expect(finding('Claude Code')).toContainText('signed in')
  await expect(finding('Tailnet')).toContainText('perch login')
  await checkScreen(page, 'doctor')

  chmodSync(perch.data, 0o700)
  await page.getByRole('button', { name: 'Check again' }).click()
  await expect(finding('Disk')).toContainText('free for')

  await perch.stop()
  await page.getByRole('button', { name: 'Check again' }).click()
  await expect(page.getByRole('main').getByText('The machine did not answer.')).toBeVisible()
  await expect(finding('Disk')).toBeHidden()
  await perch.start()
  await expect(finding('Database').getByRole('img', { name: 'Passed' })).toBeVisible()
})
