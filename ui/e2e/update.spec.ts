import { readFileSync } from 'node:fs'
import { checkScreen, expect, test } from './harness/index.ts'
import { startChannel } from './update-release.ts'

const broken = `#!/bin/sh
[ "$1" = version ] && exec echo '{"version":"v1.1.0"}'
echo 'perch: a migration failed' >&2
exit 1
`

test('one tap updates with progress, and a broken release is rolled back', async ({ page, startPerch }) => {
  test.setTimeout(600_000)
  const channel = await startChannel()
  const usualBinary = process.env.PERCH_TEST_BIN ?? ''
  try {
    channel.publish('v1.1.0', broken)
    const next = readFileSync(channel.build('v1.2.0'))
    process.env.PERCH_TEST_BIN = channel.build('v1.0.0')
    // The port that the system picks must outlast the update.
    const perch = await startPerch({ env: { PERCH_LOCAL_PORT: '0' } })
    const progress = page.getByRole('progressbar')
    const update = async () => {
      await page.getByRole('button', { name: 'Update', exact: true }).click()
      await expect(progress).toHaveAttribute('aria-valuenow', /\d/)
    }

    await perch.open(page)
    await page.getByRole('button', { name: 'View' }).click()
    await expect(page.getByText('v1.1.0 is available', { exact: true })).toBeVisible()
    await update()
    channel.finish()
    await expect(page.getByRole('alert')).toContainText('rolled back: a migration failed', { timeout: 60_000 })
    await page.getByRole('alert').scrollIntoViewIfNeeded()
    await checkScreen(page, 'update-rolled-back')

    channel.publish('v1.2.0', next)
    await page.reload()
    await expect(page.getByText('v1.2.0 is available', { exact: true })).toBeVisible()
    await update()
    await expect(progress).toHaveAttribute('aria-valuenow', /^(4[7-9]|50)$/)
    await progress.scrollIntoViewIfNeeded()
    await checkScreen(page, 'update-progress')
    channel.finish()
    await expect(page.getByText('perch v1.2.0 Updated from v1.0.0')).toBeVisible({ timeout: 60_000 })
  } finally {
    process.env.PERCH_TEST_BIN = usualBinary
    channel.stop()
  }
})

test('a build with no key says how to update by hand', async ({ page, fake }) => {
  await fake.open(page, '/app/settings')
  await expect(page.getByText('git pull && make install')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Update', exact: true })).toBeHidden()
})
