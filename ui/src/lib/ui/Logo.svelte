<script lang="ts">
  const { size = 28 }: { size?: number } = $props()
</script>

<svg width={size} height={size} viewBox="8 8 48 48" fill="currentColor" aria-hidden="true">
  <path
    fill-rule="evenodd"
    d="M10 41 30.5 17.2a9 9 0 0 1 15.3 2.3L53 22.5l-6.5 2.8C46 34.5 39.5 41 30 41ZM39.5 19.7a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6Z"
  />
  <path d="M29 40h2.4v9H29zM35 39h2.4v10H35z" />
  <rect x="16" y="47.5" width="34" height="3.4" rx="1.7" />
</svg>
